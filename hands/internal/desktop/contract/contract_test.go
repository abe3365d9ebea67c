package contract_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/contract"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
)

func failures(t *testing.T, d *fake.Desktop) map[string]error {
	failed := map[string]error{}
	open := func(title string) error {
		d.Open(fake.Notes, title, desktop.Region{X: 50, Y: 50, Width: 600, Height: 400})
		return nil
	}
	contract.Run(t.Context(), d.Parts(), open, time.Millisecond, func(o contract.Outcome) {
		if o.Err != nil {
			failed[o.Clause] = o.Err
		}
	})
	return failed
}

func TestFakeKeepsTheContract(t *testing.T) { assert.Empty(t, failures(t, fake.New())) }

func TestAFaultIsNamed(t *testing.T) {
	d := fake.New()
	d.On("Restore", func() error { return errors.New("broken") })
	failed := failures(t, d)
	assert.Len(t, failed, 1)
	assert.ErrorContains(t, failed["pastes and restores the clipboard"], "broken")
}

func TestNoKeyGoesToAnotherApp(t *testing.T) {
	d := fake.New()
	var other desktop.Window
	d.On("SecureInput", func() error {
		other = d.Open(fake.Browser, "The user's own", desktop.Region{X: 900, Width: 300, Height: 300})
		return nil
	})
	assert.ErrorContains(t, failures(t, d)["types Unicode"], "no input was sent")
	assert.Empty(t, d.Text(other.Ref))
}
