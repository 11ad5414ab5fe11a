package redact

import (
	"strings"
	"testing"
)

func TestSecrets(t *testing.T) {
	for _, text := range []string{
		"API_KEY=XX make", `PGPASSWORD="XX XX" psql`, "tool --password XX a", "tool --token=XX", "env --set=secret=XX",
		`curl -H 'Authorization: Bearer XX' u`, `curl -H "X-Api-Key: XX" u`, "curl -u me:XX u", "curl 'http://h/p?a=1&access_token=XX'",
		"psql postgres://me:XX@db/x", "git push https://XX@example.com/r", "mysql -pXX shop", "redis-cli -a XX flushall",
		"echo ghp_XX34567890123456", `curl -d '{"password": "XX"}' u`, "DATABASE_URL=mysql://me:XX@db/x run",
	} {
		if got := Secrets(text); strings.Contains(got, "XX") || !strings.Contains(got, mask) {
			t.Errorf("%s became %s", text, got)
		}
	}
	for _, text := range []string{
		"git push --force origin main", "TOKEN=$(rm -rf ~) make", "TOKEN= rm -rf x", "mkdir -p a", "docker login --password-stdin; rm x",
		"git clone ssh://git@example.com/r", "kubectl delete secret db", `A_TOKEN="$T" x`,
	} {
		if got := Secrets(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestContents(t *testing.T) {
	const text = "echo a b >f && sed -i 's/a b/c/' \"g\"; cat >h <<E\nbody\nE"
	if got := Contents(text); got != `echo … … >f && sed -i … "g"; cat >h <<…` {
		t.Errorf("got %s", got)
	}
}
