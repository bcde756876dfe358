//go:build e2e

package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With no DNS, Firefox reaches nothing but loopback.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("intl.locale.requested", "en-US");
`

// firefox is a tab in a Firefox of its own, driven by WebDriver BiDi, which rod does not speak.
type firefox struct {
	conn   *websocket.Conn
	tab    string
	lastID int
}

type object = map[string]any

func openFirefox(t *testing.T) *firefox {
	t.Helper()
	program, err := exec.LookPath("firefox-esr")
	require.NoError(t, err, "the browser tests need firefox-esr on PATH")
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	cmd := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	cmd.Env = append(os.Environ(), "HOME="+profile)
	require.NoError(t, cmd.Start())
	f := &firefox{}
	t.Cleanup(func() {
		if f.conn == nil || f.call("browser.close", object{}, nil) != nil {
			_ = cmd.Process.Kill()
		}
		stuck := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
		defer stuck.Stop()
		_ = cmd.Wait()
	})

	var listening struct {
		Port int `json:"ws_port"`
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		text, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		require.NoError(c, err)
		require.NoError(c, json.Unmarshal(text, &listening))
	}, patience, 50*time.Millisecond)
	f.conn, _, err = websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/session", listening.Port), nil) //nolint:bodyclose // The connection owns it.
	require.NoError(t, err)
	require.NoError(t, f.call("session.new", object{"capabilities": object{}}, nil))
	var created struct{ Context string }
	require.NoError(t, f.call("browsingContext.create", object{"type": "tab"}, &created))
	f.tab = created.Context
	return f
}

// call needs no reader of its own, since nothing subscribes to events.
func (f *firefox) call(method string, params object, into any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	f.lastID++
	if err := wsjson.Write(ctx, f.conn, object{"id": f.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	answer := struct {
		Error, Message string
		Result         any
	}{Result: into}
	if err := wsjson.Read(ctx, f.conn, &answer); err != nil {
		return err
	}
	if answer.Error != "" {
		return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
	}
	return nil
}

func (f *firefox) load(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{
		"expression": "String(" + expression + ")", "target": object{"context": f.tab}, "awaitPromise": false, "userActivation": true,
	}, &outcome)
	if outcome.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", expression, outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}
