package proc

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// modeOf reads the settings of a pseudo-terminal, and none of its input.
func modeOf(device int) (mode, error) {
	const ptsMajor = 136
	if unix.Major(uint64(device)) != ptsMajor {
		return mode{}, errors.ErrUnsupported
	}
	path := fmt.Sprint("/dev/pts/", unix.Minor(uint64(device)))
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return mode{}, err
	}
	defer unix.Close(fd)
	settings, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return mode{}, err
	}
	return mode{
		echo:    settings.Lflag&unix.ECHO != 0,
		lines:   settings.Lflag&unix.ICANON != 0,
		signals: settings.Lflag&unix.ISIG != 0,
	}, nil
}
