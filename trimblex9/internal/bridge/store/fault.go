package store

import (
	"errors"
	"io/fs"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// IsDiskFault reports whether err comes from a disk that is full or failing, and so may pass.
func IsDiskFault(err error) bool {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		switch fault.Code() & 0xff {
		case codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_BUSY:
			return true
		}
	}
	_, ofFile := errors.AsType[*fs.PathError](err)
	return ofFile
}
