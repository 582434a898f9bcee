package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/content"
)

var errJobOver = errors.New("the stage has returned")

// A Job is how a stage reaches its load, until Run returns. Each method that returns an error
// is a checkpoint: it fails once the load is cancelled or has failed, and the stage should return.
type Job struct {
	request *request
	stage   Stage
	needs   []*Job

	// Guarded by the match's lock.
	queued, done bool
	fraction     float64
	pack         *pack
	added        *content.Set // by this stage and all that it needs
}

func (j *Job) run() {
	r := j.request
	err := errExited
	defer func() { r.finish(j, fmt.Sprintf("stage %q", j.stage.Name), err) }()
	r.match.locked(func() {
		j.pack = r.pack
		for _, need := range j.needs {
			j.added = j.added.With(need.added)
		}
	})
	err = guarded(func() error {
		if err := j.checkpoint(); err != nil {
			return err
		}
		return j.stage.Run(j)
	})
}

func (j *Job) checkpoint() error {
	m := j.request.match
	if m.options.Go == nil {
		yield()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if j.done {
		return errJobOver
	}
	return j.request.ctx.Err()
}

// Context ends when the load is cancelled or fails.
func (j *Job) Context() context.Context { return j.request.ctx }

// Progress says how much of the stage is done, from 0 to 1. Less than before is ignored.
func (j *Job) Progress(fraction float64) error {
	j.request.match.locked(func() {
		if fraction > j.fraction && !j.done && !j.request.stopped() {
			j.fraction = min(fraction, 1)
			j.request.measure()
		}
	})
	return j.checkpoint()
}

// Content returns the content of the layers, with the documents added by this stage and the ones it
// needs. What other stages add is left out, so that their timing makes no difference.
func (j *Job) Content() *content.Set {
	j.request.match.mu.Lock()
	defer j.request.match.mu.Unlock()
	return j.pack.documents.With(j.added)
}

// Document decodes one of [Job.Content], as [content.Set.Decode] does, or fails with a [*MissingError].
func (j *Job) Document(name string, into any) error {
	if err := j.checkpoint(); err != nil {
		return err
	}
	set := j.Content()
	if _, ok := set.DocumentHash(name); !ok {
		return &MissingError{Name: name}
	}
	return set.Decode(name, into)
}

// Bytes returns a file from the last layer that has it, or fails with a [*MissingError].
// It is the canonical form of a document, with or without ".json", and of any other file that of
// [content.CanonicalFile]. Peers do not compare pictures, sounds and fonts: one reaches the
// simulation only as what a stage makes of it with [Job.Add].
func (j *Job) Bytes(name string) ([]byte, error) {
	if err := j.checkpoint(); err != nil {
		return nil, err
	}
	if data, ok := j.pack.documents.Bytes("./" + name); ok {
		return data, nil
	}
	if f, ok := j.pack.file(name); ok {
		return f.read()
	}
	if data, ok := j.Content().Bytes(name); ok {
		return data, nil
	}
	return nil, &MissingError{Name: name}
}

// Add makes JSON text a document of the match's content, where the game's New and Bind find it and
// peers compare it. No layer or other stage may have used the name.
func (j *Job) Add(name string, text []byte) error {
	if err := j.checkpoint(); err != nil {
		return err
	}
	document, err := content.FromBytes(map[string][]byte{name: text})
	if err != nil {
		return err
	}
	r := j.request
	r.match.mu.Lock()
	defer r.match.mu.Unlock()
	_, isFile := j.pack.file(name)
	if _, taken := r.content.DocumentHash(name); taken || isFile {
		return fmt.Errorf("cannot add the document %q: a layer or a stage has supplied it", name)
	}
	r.content, j.added = r.content.With(document), j.added.With(document)
	return nil
}

// Register hands a resource to the match, which from then on sees to its release.
func (j *Job) Register(resource Resource) {
	r := j.request
	late := false
	r.match.locked(func() {
		late = j.done
		if !late {
			r.resources = append(r.resources, resource)
		}
	})
	if late {
		r.match.release([]Resource{resource})
	}
}
