package catalogue

import (
	"cmp"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Position names a set-up of the tripod. The scanner only says whether it moved since its last scan,
// so the bridge counts the moves, and the stations begun.
type Position struct {
	Moves    int `json:"moves"`
	Stations int `json:"stations"`
}

type tripod struct {
	Position
	// Launched says that the next new scan is the bridge's own, so any move before it has been counted.
	Launched bool `json:"launched"`
}

const tripodID = "tripod"

var tripodTable = store.Table[tripod]{Name: "tripod", Key: func(*tripod) store.Key { return store.Key{ID: tripodID} }}

func editTripod(tx *store.Tx, change func(*tripod)) (Position, error) {
	found, err := tripodTable.Find(tx, tripodID)
	t := cmp.Or(found, &tripod{})
	change(t)
	tripodTable.Put(tx, *t)
	return t.Position, err
}

// Here returns the present set-up, as far as the scans show it.
func Here(r store.Reader) (Position, error) {
	found, err := tripodTable.Find(r, tripodID)
	return cmp.Or(found, &tripod{}).Position, err
}

// Launching notes that a scan is about to start, and whether the scanner says that it was moved.
func Launching(tx *store.Tx, moved bool) error {
	_, err := editTripod(tx, func(t *tripod) {
		t.Launched = true
		if moved {
			t.Moves++
		}
	})
	return err
}

// LaunchEnded notes that a launch has brought whatever scan it will bring.
func LaunchEnded(tx *store.Tx) error {
	_, err := editTripod(tx, func(t *tripod) { t.Launched = false })
	return err
}

// arrive returns the set-up of a new scan. Another client's dome is taken to follow a move.
func arrive(tx *store.Tx, dome bool) (Position, error) {
	return editTripod(tx, func(t *tripod) {
		if dome {
			t.Stations++
		}
		if dome && !t.Launched {
			t.Moves++
		}
		t.Launched = false
	})
}

// Moved returns the problem of angles that no longer point where they did.
func Moved(detail string) error {
	return api.InstrumentMoved.Errorf("%s", detail).WithHint("Take a new overview (a full dome) here, and aim from that.")
}

// CheckHere refuses a scan that was taken from an earlier set-up.
func CheckHere(r store.Reader, scanID string) error {
	scan, err := scanTable.Get(r, scanID)
	here, hereErr := Here(r)
	err = cmp.Or(err, hereErr)
	if err == nil && scan.Position != here {
		return Moved("that scan was taken at an earlier station")
	}
	return err
}

// SameSetUp reports whether two scans were taken with the tripod left where it stood.
func SameSetUp(r store.Reader, a, b string) (bool, error) {
	first, err := scanTable.Get(r, a)
	second, secondErr := scanTable.Get(r, b)
	return first.Position.Moves == second.Position.Moves, cmp.Or(err, secondErr)
}
