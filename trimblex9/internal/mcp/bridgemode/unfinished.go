package bridgemode

import "sync"

// unfinishedStations are the scan jobs whose callers were told to call again, by project. Without them, a call that
// was repeated just after the scan ended would scan the same place again.
type unfinishedStations struct {
	mu   sync.Mutex
	jobs map[string]string
}

func (u *unfinishedStations) keep(projectID, jobID string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.jobs == nil {
		u.jobs = map[string]string{}
	}
	u.jobs[projectID] = jobID
}

// take returns a project's job or "", and forgets it. It is also called when the caller goes on by other tools.
func (u *unfinishedStations) take(projectID string) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	jobID := u.jobs[projectID]
	delete(u.jobs, projectID)
	return jobID
}
