package store

import (
	"database/sql"
	"errors"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// PutPicture keeps a PNG under an id. A nil one removes it.
func PutPicture(tx *Tx, id string, png []byte) {
	if png == nil {
		tx.exec("DELETE FROM pictures WHERE id = ?", id)
		return
	}
	tx.exec("INSERT OR REPLACE INTO pictures (id, png) VALUES (?, ?)", id, png)
}

// Picture returns a PNG, or the problem not_found.
func (db *DB) Picture(id string) (png []byte, err error) {
	err = db.pool.QueryRow("SELECT png FROM pictures WHERE id = ?", id).Scan(&png)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, api.NoSuch("picture", id)
	}
	return png, err
}
