package hook

import (
	"slices"
	"testing"

	"loopguard/internal/call"
)

func TestUnitsOfAControlGroup(t *testing.T) {
	got := systemdUnits("3:cpu:/system.slice/other.service\n0::/user.slice/user@1000.service/app.slice/bot.service\n")
	want := []call.Service{
		{Manager: call.Systemd, Name: "user.slice"}, {Manager: call.Systemd, Name: "user@1000.service"},
		{Manager: call.SystemdUser, Name: "app.slice"}, {Manager: call.SystemdUser, Name: "bot.service"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
