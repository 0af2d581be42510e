//go:build browser

// These tests drive the built binary's dashboard in headless Chromium. .ci/dashboard runs them.

package web_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	ct "canvass/cmd/internal/canvasstest"
)

func TestMain(m *testing.M) { ct.Main(m) }

// serve starts `canvass dashboard`, and returns the address that it prints.
func serve(w *ct.World, args ...string) string {
	w.T.Helper()
	address, _ := serveAs(w, args...)
	return address
}

func serveAs(w *ct.World, args ...string) (address string, pid int) {
	w.T.Helper()
	cmd := w.Command(append([]string{"dashboard"}, args...)...)
	out, _ := cmd.StdoutPipe()
	var said strings.Builder
	cmd.Stderr = &said
	if err := cmd.Start(); err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); strings.Contains(said.String(), "panic") {
			w.T.Errorf("canvass dashboard said:\n%.3000s", &said)
		}
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		w.T.Fatalf("canvass dashboard printed no address: %v", err)
	}
	return strings.TrimSpace(address), cmd.Process.Pid
}

// tab is a page in a browser of its own. An exception or a breach of the page's policy fails the test.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB) *tab {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CANVASS_TEST_BROWSER"), "chromium"))
	if err != nil {
		t.Fatalf("%v; install Chromium, or name it in CANVASS_TEST_BROWSER", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("PATH=/usr/bin:/bin", "HOME="+t.TempDir()), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security" || message.Source == "" && message.Type == "error") {
				t.Errorf("the page says: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		reading.Wait()
	})
	b := &tab{t, ctx}
	b.become("en", "light", 1280, 800)
	return b
}

func (b *tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	b.check(chromedp.Do(ctx, steps...))
}

func (b *tab) become(language, scheme string, width, height int64) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: language})
	b.check(err)
	_, err = chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.check(err)
	b.do(chromedp.EmulateViewport(width, height))
}

// open loads an address afresh.
func (b *tab) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	b.check(err)
	return value
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `[...document.querySelectorAll(%q)].map(e => e.textContent + '\n').join('')`, selector)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

// see waits until some elements match, and hold all of the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	for _, want := range append(texts, "\n") {
		for deadline := time.Now().Add(25 * time.Second); !strings.Contains(b.text(selector), want); time.Sleep(25 * time.Millisecond) {
			if time.Now().After(deadline) {
				b.t.Fatalf("%s never showed %q; the page says:\n%.3000s", selector, want, evaluate[string](b, `document.body.innerText`))
			}
		}
	}
}

func (b *tab) miss(selector string) {
	b.t.Helper()
	if n := b.count(selector); n > 0 {
		b.t.Errorf("%d elements match %s: %.300s", n, selector, b.text(selector))
	}
}

// click presses the mouse on an element, which nothing may cover. A live page may redraw or move it
// between aiming and pressing, so a press that misses is kept from the page and made again.
func (b *tab) click(selector string) {
	b.t.Helper()
	selector += ":not(:disabled, [aria-busy])"
	for range 10 {
		b.see(selector)
		at := evaluate[[2]float64](b, `(async (selector) => {
			document.querySelector(selector)?.scrollIntoView({ block: 'center', inline: 'center' })
			await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))
			window.aim?.abort()
			window.aim = new AbortController()
			addEventListener('click', (event) => {
				if (event.target.closest(selector)) return aim.abort()
				event.preventDefault()
				event.stopImmediatePropagation()
			}, { capture: true, signal: aim.signal })
			const { x, y, width, height } = document.querySelector(selector)?.getBoundingClientRect() ?? new DOMRect()
			return [x + width / 2, y + height / 2]
		})(%q)`, selector)
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		if evaluate[bool](b, `window.aim?.signal.aborted ?? true`) {
			return
		}
	}
	b.t.Fatalf("%s cannot be pressed: something covers it", selector)
}

// enter replaces what a field holds.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.see(selector)
	evaluate[bool](b, `Object.assign(document.querySelector(%q), { value: %q }).dispatchEvent(new Event('input', { bubbles: true }))`, selector, text)
}

func (b *tab) openTab(name string) {
	b.t.Helper()
	b.click(`.tabs a[href$="/` + name + `"]`)
	b.see(`.tabs a[aria-current][href$="/` + name + `"]`)
}

// fits checks that the page is no wider than its window, and saves a picture if CANVASS_TEST_PICTURES names a folder.
func (b *tab) fits(name string) {
	b.t.Helper()
	if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		b.t.Errorf("%s is wider than its window", name)
	}
	if folder := os.Getenv("CANVASS_TEST_PICTURES"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.check(err)
		b.check(os.WriteFile(folder+"/"+name+".png", picture, 0o644))
	}
}
