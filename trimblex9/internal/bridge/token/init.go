package token

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Init writes a token file for one agent, operator and worker, and each one's token in ROLE.token beside it.
// It returns the paths, and replaces nothing.
func Init(path string) ([]string, error) {
	roles := []api.Role{api.Agent, api.Operator, api.Worker}
	var paths []string
	for _, role := range roles {
		paths = append(paths, filepath.Join(filepath.Dir(path), string(role)+".token"))
	}
	paths = append(paths, path)
	for _, p := range paths {
		if _, err := os.Lstat(p); err == nil {
			return nil, fmt.Errorf("%s already exists; to make new tokens, remove the old files first", p)
		}
	}
	list := []byte("# name role token (or sha256:DIGEST of the token)\n")
	for i, role := range roles {
		secret := rand.Text()
		list = fmt.Appendf(list, "%s %s %s%x\n", role, role, digestPrefix, sha256.Sum256([]byte(secret)))
		if err := filedir.WriteFile(paths[i], []byte(secret+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	return paths, filedir.WriteFile(path, list, 0o600)
}
