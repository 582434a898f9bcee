//go:build !js

package rtc

import (
	"fmt"

	"github.com/pion/logging"
)

// pionLogs sends pion's logs to a Logger at debug level, since what pion calls
// an error is routine whenever a link closes. Its trace and debug levels, which
// speak of single packets and of ICE passwords, are left out.
type pionLogs struct {
	logger Logger
	scope  string
}

func (p pionLogs) NewLogger(scope string) logging.LeveledLogger {
	return pionLogs{p.logger, scope}
}

func (pionLogs) Trace(string)          {}
func (pionLogs) Tracef(string, ...any) {}
func (pionLogs) Debug(string)          {}
func (pionLogs) Debugf(string, ...any) {}

func (p pionLogs) Info(text string)                  { p.logger.Debug(text, "pion", p.scope) }
func (p pionLogs) Warn(text string)                  { p.logger.Debug(text, "pion", p.scope) }
func (p pionLogs) Error(text string)                 { p.logger.Debug(text, "pion", p.scope) }
func (p pionLogs) Warnf(format string, args ...any)  { p.Infof(format, args...) }
func (p pionLogs) Errorf(format string, args ...any) { p.Infof(format, args...) }

func (p pionLogs) Infof(format string, args ...any) { p.Info(fmt.Sprintf(format, args...)) }
