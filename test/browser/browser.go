// Package browser opens a page in real Chromium, for the tests. It speaks the DevTools protocol over a pair of pipes, so
// it needs no port and no driver, and it waits only for answers and events, never for a length of time.
package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// hangLimit only catches a browser that never answers. It measures no speed.
const hangLimit = 3 * time.Minute

// Tab is the one tab of a browser that ends with the test.
type Tab struct {
	// Requests lists the address of all that the tab has asked for. Problems lists script errors, dialogs, and what the
	// page's policy has refused.
	Requests, Problems []string

	t        testing.TB
	to, from *os.File
	messages *bufio.Reader
	log      string
	session  string
	lastID   int64
	isLoaded bool
}

// Start starts the chromium on PATH, or skips the test if there is none.
func Start(t testing.TB) *Tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	tab := &Tab{t: t}
	tab.launch(program)
	target := tab.Call("Target.createTarget", `{"url": "about:blank"}`).Get("targetId").Raw
	tab.session = tab.Call("Target.attachToTarget", `{"flatten": true, "targetId": `+target+`}`).Get("sessionId").String()
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		tab.Call(domain+".enable", "{}")
	}
	tab.Call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`)
	return tab
}

func (tab *Tab) launch(program string) {
	// The folder is not the test's own, whose long name would not fit in the address of Chromium's socket.
	home, err := os.MkdirTemp("", "lg-browser")
	tab.check(err)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + home, "--no-first-run", "--hide-scrollbars",
		"--disable-lcd-text",
		"--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-extensions",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 { // Chromium's sandbox does not start as root.
		args = append(args, "--no-sandbox")
	}
	itsInput, to, err := os.Pipe()
	tab.check(err)
	from, itsOutput, err := os.Pipe()
	tab.check(err)
	log, err := os.Create(filepath.Join(home, "log"))
	tab.check(err)
	tab.to, tab.from, tab.messages, tab.log = to, from, bufio.NewReader(from), log.Name()

	cmd := exec.Command(program, append(args, "about:blank")...)
	cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH")}
	cmd.ExtraFiles, cmd.Stderr = []*os.File{itsInput, itsOutput}, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tab.check(cmd.Start())
	for _, file := range []*os.File{itsInput, itsOutput, log} {
		file.Close()
	}
	tab.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group is the one that was started above.
		_ = cmd.Wait()
		to.Close()
		from.Close()
		_ = os.RemoveAll(home) // A helper that is still dying may leave a file in it.
	})
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		log, _ := os.ReadFile(tab.log)
		tab.t.Fatalf("chromium: %v\n%s", err, log)
	}
}

// Call calls a method of the DevTools protocol with parameters in JSON, and returns its result.
func (tab *Tab) Call(method, parameters string) gjson.Result {
	tab.t.Helper()
	id := tab.send(method, parameters)
	for {
		message := tab.next()
		if message.Get("id").Int() != id {
			continue
		}
		if failure := message.Get("error"); failure.Exists() {
			tab.t.Fatalf("%s: %s", method, failure)
		}
		return message.Get("result")
	}
}

func (tab *Tab) send(method, parameters string) (id int64) {
	tab.lastID++
	session := ""
	if tab.session != "" {
		session = `"sessionId": ` + quote(tab.session) + ", "
	}
	_, err := fmt.Fprintf(tab.to, `{%s"id": %d, "method": %q, "params": %s}`+"\x00", session, tab.lastID, method, parameters)
	tab.check(err)
	return tab.lastID
}

// next reads one message, and notes what it tells of.
func (tab *Tab) next() gjson.Result {
	tab.t.Helper()
	tab.check(tab.from.SetReadDeadline(time.Now().Add(hangLimit)))
	line, err := tab.messages.ReadString(0)
	tab.check(err)
	message := gjson.Parse(line[:len(line)-1])
	switch event := message.Get("params"); message.Get("method").String() {
	case "Page.loadEventFired":
		tab.isLoaded = true
	case "Network.requestWillBeSent":
		tab.Requests = append(tab.Requests, event.Get("request.url").String())
	case "Runtime.exceptionThrown":
		tab.Problems = append(tab.Problems, event.Raw)
	case "Log.entryAdded":
		if event.Get("entry.level").String() == "error" {
			tab.Problems = append(tab.Problems, event.Raw)
		}
	case "Page.javascriptDialogOpening":
		tab.Problems = append(tab.Problems, event.Raw)
		tab.send("Page.handleJavaScriptDialog", `{"accept": false}`)
	}
	return message
}

// Open loads a file afresh, and returns its address once it has been drawn.
func (tab *Tab) Open(path string) (address string) {
	tab.t.Helper()
	address = "file://" + path
	tab.isLoaded = false
	if failure := tab.Call("Page.navigate", `{"url": `+quote(address)+`}`).Get("errorText"); failure.Exists() {
		tab.t.Fatalf("opening %s: %s", path, failure)
	}
	for !tab.isLoaded || tab.Eval(`location.protocol === "file:" && document.readyState`).String() != "complete" {
		tab.next()
	}
	tab.Until("true")
	return address
}

// Eval runs a script in the page, and returns its value or that of its promise.
func (tab *Tab) Eval(script string) gjson.Result {
	tab.t.Helper()
	const options = `"returnByValue": true, "awaitPromise": true, "userGesture": true`
	answer := tab.Call("Runtime.evaluate", `{`+options+`, "expression": `+quote(script)+`}`)
	if failure := answer.Get("exceptionDetails"); failure.Exists() {
		tab.t.Fatalf("%s: %s", script, failure)
	}
	return answer.Get("result.value")
}

// Until lets the page draw until a condition holds in it.
func (tab *Tab) Until(condition string) {
	tab.t.Helper()
	const twoFrames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
	for start := time.Now(); !tab.Eval(twoFrames + ".then(() => Boolean(" + condition + "))").Bool(); {
		if time.Since(start) > hangLimit/3 {
			tab.t.Fatalf("gave up waiting until %s; problems: %v", condition, tab.Problems)
		}
	}
}

// Press types a letter, or Enter or Tab.
func (tab *Tab) Press(key string) {
	tab.t.Helper()
	typed, code := key, 0
	switch key {
	case "Enter":
		typed, code = "\r", 13
	case "Tab":
		typed, code = "", 9
	}
	for _, kind := range []string{"keyDown", "keyUp"} {
		const event = `{"type": %q, "key": %q, "text": %s, "windowsVirtualKeyCode": %d}`
		tab.Call("Input.dispatchKeyEvent", fmt.Sprintf(event, kind, key, quote(typed), code))
	}
}

// Screen sets the size of the window, and the colour scheme: light or dark.
func (tab *Tab) Screen(width, height int, scheme string) {
	const metrics = `{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`
	tab.Call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(metrics, width, height))
	tab.Call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": `+quote(scheme)+`}]}`)
}

// Screenshot writes what the window shows as a PNG of 256 colours, which is small enough to commit.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	var picture []byte
	tab.check(json.Unmarshal([]byte(tab.Call("Page.captureScreenshot", "{}").Get("data").Raw), &picture))
	full, err := png.Decode(bytes.NewReader(picture))
	tab.check(err)
	small := image.NewPaletted(full.Bounds(), commonestColours(full))
	draw.Draw(small, full.Bounds(), full, image.Point{}, draw.Src)
	var file bytes.Buffer
	tab.check((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, small))
	tab.check(os.WriteFile(path, file.Bytes(), 0o644))
}

// commonestColours picks a palette. It passes over a colour that is very like a commoner one, or the shades of the
// text would leave no room for the rest.
func commonestColours(picture image.Image) (palette color.Palette) {
	counts := map[color.RGBA]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			counts[color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)]++
		}
	}
	hasShade := map[color.RGBA]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int { return counts[b] - counts[a] }) {
		shade := color.RGBA{R: c.R / 16, G: c.G / 16, B: c.B / 16}
		if len(palette) < 16 || len(palette) < 256 && !hasShade[shade] {
			palette, hasShade[shade] = append(palette, c), true
		}
	}
	return palette
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}
