package rest

import (
	"bytes"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

const (
	repeatHeader = "Idempotency-Key"
	repeatLife   = 10 * time.Minute
	maxRepeats   = 1000
)

// repeats lets a client that lost a reply send its POST again: under the same key, it gets the first reply and
// nothing is done twice. A refusal is not kept. The zero value is ready.
type repeats struct {
	mu    sync.Mutex
	tries map[repeatKey]*try
}

type repeatKey struct {
	by        api.Caller
	path, key string
}

// try is the first attempt under a key that was not refused, or is under way.
type try struct {
	sync.Mutex
	began  time.Time
	status int // 0 until answered
	body   bytes.Buffer
}

func (r *repeats) find(key repeatKey) *try {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.tries, func(_ repeatKey, t *try) bool { return time.Since(t.began) > repeatLife })
	if r.tries == nil || len(r.tries) > maxRepeats {
		r.tries = map[repeatKey]*try{}
	}
	if r.tries[key] == nil {
		r.tries[key] = &try{began: time.Now()}
	}
	return r.tries[key]
}

// once runs a handler, unless the call repeats one that succeeded.
func (r *repeats) once(c *call, handle handler) error {
	key := c.r.Header.Get(repeatHeader)
	if key == "" || c.r.Method != http.MethodPost {
		return handle(c)
	}
	if err := api.CheckText(repeatHeader, key, 1, 255); err != nil {
		return err
	}
	first := r.find(repeatKey{c.by, c.r.URL.Path, key})
	first.Lock()
	defer first.Unlock()
	if first.status != 0 {
		c.send(first.status, "application/json", first.body.Bytes())
		return nil
	}
	recorded := *c
	recorded.w = recorder{c.w, first}
	return handle(&recorded)
}

// recorder copies a reply into a try.
type recorder struct {
	http.ResponseWriter
	try *try
}

func (r recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r recorder) WriteHeader(status int) {
	r.try.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r recorder) Write(data []byte) (int, error) {
	r.try.body.Write(data)
	return r.ResponseWriter.Write(data)
}
