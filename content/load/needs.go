package load

import (
	"fmt"
	"slices"
	"strings"
)

// jobsOf makes a job of each stage, and refuses a plan that could never finish.
func jobsOf(r *request, stages []Stage) ([]*Job, error) {
	jobs := make([]*Job, len(stages))
	byName := make(map[string]*Job, len(stages))
	for i, stage := range stages {
		switch {
		case stage.Run == nil:
			return nil, fmt.Errorf("the stage %q has no Run", stage.Name)
		case byName[stage.Name] != nil:
			return nil, fmt.Errorf("two stages are named %q", stage.Name)
		}
		jobs[i] = &Job{request: r, stage: stage}
		byName[stage.Name] = jobs[i]
	}
	for _, job := range jobs {
		for _, name := range job.stage.Needs {
			if byName[name] == nil {
				return nil, fmt.Errorf("the stage %q needs %q, which the plan lacks", job.stage.Name, name)
			}
			job.needs = append(job.needs, byName[name])
		}
	}
	acyclic := map[*Job]bool{}
	for _, job := range jobs {
		if err := findCycle(job, nil, acyclic); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func findCycle(job *Job, path []string, acyclic map[*Job]bool) error {
	if acyclic[job] {
		return nil
	}
	name := job.stage.Name
	if at := slices.Index(path, name); at >= 0 {
		return fmt.Errorf("stages need each other: %s needs %s", strings.Join(path[at:], " needs "), name)
	}
	for _, need := range job.needs {
		if err := findCycle(need, append(path, name), acyclic); err != nil {
			return err
		}
	}
	acyclic[job] = true
	return nil
}
