//go:build unix

package report

import (
	"flag"
	"testing"

	"loopguard/internal/loop/journal"
	"loopguard/test/browser"
)

var screenshot = flag.String("screenshot", "", "write a picture of the page of a mixed night to this `file`")

func TestThePageInABrowser(t *testing.T) {
	tab := browser.Start(t)
	want := func(script, value string) {
		t.Helper()
		if got := tab.Eval(script).String(); got != value {
			t.Errorf("%s is %q, want %q", script, got, value)
		}
	}
	night := mixedNight(t)
	tab.Screen(1120, 1125, "light")
	tab.Open(writePage(t, night))
	if *screenshot != "" {
		tab.Screenshot(*screenshot)
	}
	want(`document.querySelector("main h3").innerText.replace(/\s+/, " ")`, "7 Round tax for each line")

	// The first decision's title takes the first Tab, and its first command the second.
	tab.Eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	for _, key := range []string{"Tab", "Tab", "Enter"} {
		tab.Press(key)
	}
	want("window.copied", "run_loop accept "+night.ID+" --item 7")

	for _, key := range []string{"j", "j", "j", "j", "k", "Enter"} {
		tab.Press(key)
	}
	tab.Until(`document.querySelector("#task-3[open] .drawn")`)
	want(`[...document.querySelectorAll("#task-3 .file")].map((f) => f.querySelector(".path").textContent + " " + f.open).join()`,
		"test/cart.test.js true,src/cart.js true,src/money.js true,package-lock.json false")
	want(`(({ dataset, textContent }) => dataset.number + textContent)(document.querySelector("#task-3 ins"))`,
		`4  expect(total(cartOf("tea", 3))).toBe(870);`)

	light := tab.Eval(`getComputedStyle(document.body).color`).String()
	tab.Screen(320, 640, "dark")
	tab.Eval(`document.querySelectorAll("details").forEach((d) => d.open = true)`)
	tab.Until(`innerWidth === 320 && getComputedStyle(document.body).color !== "` + light + `"`)
	want(`[...document.querySelectorAll("header *, .panel, .panel :not(.gist *, svg *)")]
		.filter((e) => e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML).join()`, "")

	tab.Open(writePage(t, longNight(t, 1, 5000)))
	tab.Until(`document.querySelector(".drawn")`)
	want(`document.querySelectorAll("ins").length < 1000`, "true")
	tab.Until(`scrollTo(0, document.body.scrollHeight) ?? document.querySelector('ins[data-number="5000"]')?.textContent.includes("price4999")`)

	if len(tab.Problems) > 0 {
		t.Errorf("the page has problems: %v", tab.Problems)
	}
}

// BenchmarkPage times the writing of a large page, and its opening up to the first lines of the last task's diff.
func BenchmarkPage(b *testing.B) {
	for name, night := range map[string]*journal.Run{"500 tasks": longNight(b, 500, 100), "50000 lines": longNight(b, 1, 50000)} {
		b.Run(name+"/write", func(b *testing.B) {
			for b.Loop() {
				writePage(b, night)
			}
		})
		b.Run(name+"/open", func(b *testing.B) {
			tab, page := browser.Start(b), writePage(b, night)
			tab.Screen(1200, 900, "light")
			tab.Call("Performance.enable", `{"timeDomain": "threadTicks"}`)
			var busy float64
			for b.Loop() {
				tab.Open(page)
				tab.Eval(`document.querySelector(".task:last-child").open = true; document.querySelector(".task:last-child").scrollIntoView()`)
				tab.Until(`document.querySelector(".drawn")`)
				// The time for which the page's thread has run does not depend on what else the machine is doing.
				metrics := tab.Call("Performance.getMetrics", "{}")
				if testing.Verbose() {
					b.Log(metrics.Get(`metrics.#(name%"*Duration")#`), metrics.Get(`metrics.#(name=="Nodes")`))
				}
				busy += metrics.Get(`metrics.#(name=="TaskDuration").value`).Float()
			}
			b.ReportMetric(1000*busy/float64(b.N), "busy-ms/op")
		})
	}
}
