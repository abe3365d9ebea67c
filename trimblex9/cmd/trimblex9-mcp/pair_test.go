package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

// photograph draws the blocks of a terminal's text in white on black, and has zbar read the code in them.
func photograph(t *testing.T, text string) string {
	const cell = 6
	screen := image.NewGray(image.Rect(0, 0, 80*cell, 80*cell))
	for row, line := range strings.Split(text, "\n") {
		for column, r := range []rune(line) {
			for half, blocks := range []string{"█▀", "█▄"} {
				if strings.ContainsRune(blocks, r) {
					square := image.Rect(0, 0, cell, cell).Add(image.Pt(column*cell, (2*row+half)*cell))
					draw.Draw(screen, square, image.White, image.Point{}, draw.Src)
				}
			}
		}
	}
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, screen))
	path := filepath.Join(t.TempDir(), "screen.png")
	require.NoError(t, os.WriteFile(path, data.Bytes(), 0o600))
	read, err := exec.Command(testenv.Program(t, "zbarimg"), "--quiet", "--raw", "--nodbus", path).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(read))
}

func TestPairingFromTheCommandLine(t *testing.T) {
	binary := mcptest.Build(t, "trimblex9/cmd/trimblex9-mcp")
	home := t.TempDir()
	nowhere := testenv.DeadAddress(t)
	env := append(mcpclient.HomeEnv(home), "X9_BASE=http://"+nowhere, "BRIDGE_PHONE_ADDR=127.0.0.1:0")
	bridge := func(address string, args ...string) (stdout, stderr string) {
		ran := binary.Run(t, append([]string{"BRIDGE_ADDR=" + address}, env...), append([]string{"bridge"}, args...)...)
		return ran.Stdout, ran.Stderr
	}
	_, refusal := bridge(nowhere, "pair")
	assert.Contains(t, refusal, "bridge init")
	bridge(nowhere, "init")
	_, refusal = bridge(nowhere, "pair")
	assert.Contains(t, refusal, "start it with")

	service := binary.Command(t, append([]string{"BRIDGE_ADDR=127.0.0.1:0"}, env...), "bridge")
	out, err := service.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, service.Start())
	defer func() { _, _ = service.Process.Kill(), service.Wait() }()
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	address := regexp.MustCompile(`127\S+`).FindString(line)
	certificate := filepath.Join(home, ".local", "share", "x9-bridge", "phones.pem")
	assert.NoFileExists(t, certificate, "nothing is opened for phones unasked")

	shown, refusal := bridge(address, "pair", "--name", "Anna")
	require.Empty(t, refusal)
	link := photograph(t, shown)
	assert.Contains(t, shown, "\n"+link+"\n")
	origin, code, found := strings.Cut(link, "/ui/#pair=")
	require.True(t, found, link)

	text, err := os.ReadFile(certificate)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(text))
	phone := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	body := fmt.Sprintf(`{"code": %q, "token": %q}`, code, strings.Repeat("7", 32))
	response, err := phone.Post(origin+"/v1/phones", "application/json", strings.NewReader(body))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusCreated, response.StatusCode)

	shown, _ = bridge(address, "phones")
	assert.Contains(t, shown, "Anna  operator  paired by operator")
	_, refusal = bridge(address, "unpair", "Ben")
	assert.Contains(t, refusal, `no paired phone is called "Ben"`)
	shown, refusal = bridge(address, "unpair", "anna")
	assert.Contains(t, shown, "Unpaired Anna", refusal)
	shown, _ = bridge(address, "phones")
	assert.Equal(t, "No phone is paired.\n", shown)
}
