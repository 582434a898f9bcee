package certs

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// libraryLog passes certmagic's log on to ours. Its troubles are warnings, and the rest is for debugging.
type libraryLog struct{ logger *slog.Logger }

func newLibraryLogger(logger *slog.Logger) *zap.Logger { return zap.New(libraryLog{logger}) }

func (l libraryLog) Enabled(level zapcore.Level) bool {
	return l.logger.Enabled(context.Background(), levelOf(level))
}

func (l libraryLog) With(fields []zapcore.Field) zapcore.Core {
	return libraryLog{l.logger.With(attrsOf(fields)...)}
}

func (l libraryLog) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !l.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, l)
}

func (l libraryLog) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	level := levelOf(entry.Level)
	if slices.ContainsFunc(fields, func(f zapcore.Field) bool { return f.Key == "remote_addr" }) {
		level = slog.LevelDebug // any stranger can cause it with a handshake
	}
	l.logger.Log(context.Background(), level, "ACME: "+entry.Message, attrsOf(fields)...)
	return nil
}

func (libraryLog) Sync() error { return nil }

func levelOf(level zapcore.Level) slog.Level {
	if level >= zapcore.WarnLevel {
		return slog.LevelWarn
	}
	return slog.LevelDebug
}

func attrsOf(fields []zapcore.Field) (attrs []any) {
	values := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(values)
	}
	for _, key := range slices.Sorted(maps.Keys(values.Fields)) {
		attrs = append(attrs, slog.Any(key, values.Fields[key]))
	}
	return attrs
}
