package scanner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"
)

// CreateProject makes a project, with a new UUID if none is given.
func (c *Client) CreateProject(ctx context.Context, name, projectUUID string) (Project, error) {
	if projectUUID == "" {
		projectUUID = uuid.NewString()
	}
	if err := errors.Join(CheckProjectName(name), checkUUID(projectUUID)); err != nil {
		return Project{}, err
	}
	unlock, err := c.lock(ctx)
	if err != nil {
		return Project{}, err
	}
	defer unlock()
	projects, err := c.Projects(ctx)
	if err != nil {
		return Project{}, err
	}
	for _, p := range projects {
		if strings.EqualFold(p.Name, name) || strings.EqualFold(p.UUID, projectUUID) {
			return Project{}, fmt.Errorf(
				"%w: '%s', %s; use it, or choose another name and UUID",
				ErrProjectExists,
				p.Name,
				p.UUID,
			)
		}
	}
	return decode[Project](
		c.exchange(ctx, http.MethodPost, "/projects", map[string]string{"projectName": name, "projectUUID": projectUUID}),
	)
}

// ErrProjectExists refuses a second project of one name, in any letter case, or one UUID.
var ErrProjectExists = errors.New("that project exists already")

// CheckProjectName refuses a name that cannot be a folder on the scanner's FAT32 card.
func CheckProjectName(name string) error {
	const forbidden = `/\:*?"<>|`
	if name == "" || len(name) > 64 || name != strings.Trim(name, " .") || strings.ContainsAny(name, forbidden) ||
		strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(
			"%.80q cannot name a project: use 1 to 64 bytes, none of %s, and no space or dot at either end",
			name,
			forbidden,
		)
	}
	return nil
}

// entry is a scan or a project, as a delete sees it.
type entry struct {
	id   *int
	uuid string
}

// NotFoundError says that no scan or project has a UUID.
type NotFoundError struct{ Kind, UUID string }

func (e NotFoundError) Error() string {
	return fmt.Sprintf("no %s with %[1]sUUID '%.80s'", e.Kind, e.UUID)
}

// DeleteScan deletes a scan and its file, and returns the id that it had.
func (c *Client) DeleteScan(ctx context.Context, uuid string) (int, error) {
	return c.delete(ctx, "scan", uuid, func(ctx context.Context) (entries []entry, _ error) {
		scans, err := c.Scans(ctx)
		for _, s := range scans {
			entries = append(entries, entry{s.ID, s.UUID})
		}
		return entries, err
	})
}

// DeleteProject deletes a project with all its scans, and returns the id that it had.
func (c *Client) DeleteProject(ctx context.Context, uuid string) (int, error) {
	return c.delete(ctx, "project", uuid, func(ctx context.Context) (entries []entry, _ error) {
		projects, err := c.Projects(ctx)
		for _, p := range projects {
			entries = append(entries, entry{p.ID, p.UUID})
		}
		return entries, err
	})
}

func (c *Client) delete(
	ctx context.Context,
	kind, uuid string,
	list func(context.Context) ([]entry, error),
) (int, error) {
	unlock, err := c.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := c.requireIdle(ctx); err != nil {
		return 0, err
	}
	before, err := list(ctx)
	if err != nil {
		return 0, err
	}
	named := func(e entry) bool { return uuid != "" && e.uuid == uuid }
	i := slices.IndexFunc(before, named)
	if i < 0 || slices.ContainsFunc(before[i+1:], named) {
		return 0, NotFoundError{kind, uuid}
	}
	ctx = context.WithoutCancel(ctx)
	_, removeErr := c.remove(ctx, kind+"s", before[i].id)
	// The list decides, since a delete whose reply was lost may have worked.
	after, err := list(ctx)
	if err != nil || len(after) != len(before)-1 || slices.ContainsFunc(after, named) {
		return 0, errors.Join(
			fmt.Errorf("delete of %s not confirmed; re-check %ss before retrying", uuid, kind),
			removeErr,
			err,
		)
	}
	return *before[i].id, nil
}
