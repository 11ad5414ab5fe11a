//go:build projects

package projects

import (
	"testing"

	"loopguard/test/kit"
)

// The user's clone is shallow, its submodule's server is out of reach, and GOWORK names a go.work that is not
// committed. Under that go.work, the checkout's module would not build at all.
func TestGoInAShallowCloneWithASubmodule(t *testing.T) {
	w := newWorld(t, "go").With("GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOCACHE="+tools+"/go-cache")
	w.Write("~/server/money/go.mod", "module money\n\ngo 1.22\n")
	w.Write("~/server/money/money.go", "package money\n\nfunc Add(a, b int) int { return a + b }\n")
	w.Write("~/server/shop/go.mod", "module shop\n\ngo 1.22\n\nrequire money v0.0.0\n\nreplace money => ./money\n")
	w.Write("~/server/shop/shop.go",
		"package shop\n\nimport \"money\"\n\nfunc Total() int { return money.Add(1, 2) }\n")
	w.Write("~/server/shop/total_test.go", goTest("", "Total", "Total() != 3"))
	w.Write("~/server/shop/left/go.mod", "module left\n\ngo 1.22\n")
	w.Write("~/server/shop/left/left.go", "package left\n\nfunc Pad(text string) string { return \" \" + text }\n")
	w.Write("~/double_test.go", goTest("", "Double", "Double(2) != 4"))
	w.Write("~/pad_test.go", goTest(`import "left"`, "Pad", `left.Pad("a") != " a"`))
	const allowFiles = "git -c protocol.file.allow=always "
	sh(w, `rm -r .git
		(cd ~/server/money; git init -q; git commit -qm first --allow-empty; git add .; git commit -qm second)
		(cd ~/server/shop; git init -q; git commit -qm first --allow-empty
			`+allowFiles+`submodule -q add "file://$HOME/server/money"; git add .; git commit -qm second)
		`+allowFiles+`clone -q --depth 1 --recurse-submodules --shallow-submodules "file://$HOME/server/shop" .
		mv ~/server ~/gone; go work init .; echo go.work >>.git/info/exclude`)
	kit.Contains(t, sh(w, "git rev-parse --is-shallow-repository; git -C money rev-parse --is-shallow-repository"),
		"true\ntrue")

	project{
		good:          `printf '\nfunc Double(a int) int { return 2 * a }\n' >>shop.go; cp ~/double_test.go .`,
		breaking:      `sed -i 's/Add(1, 2)/Add(1, 1)/' shop.go`,
		addDependency: "go mod edit -require left@v0.0.0 -replace left=./left",
		useDependency: "cp ~/pad_test.go .",
		stranger: allowFiles + `-c "url.$HOME/gone.insteadOf=file://$HOME/server" submodule -q update --init
			go test ./...`,
		landed: "go test -v . >~/tested; grep 'PASS: TestDouble' ~/tested; grep 'PASS: TestPad' ~/tested",
	}.run(w.With("GOWORK="+w.Path("go.work")), w)
}

// goTest returns a file with one test, which fails if the condition holds.
func goTest(imports, name, condition string) string {
	return "package shop\n\nimport \"testing\"\n" + imports +
		"\n\nfunc Test" + name + "(t *testing.T) {\n\tif " + condition + " {\n\t\tt.Fail()\n\t}\n}\n"
}
