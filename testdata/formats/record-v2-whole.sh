#!/bin/sh
# Records the fixture v2-whole by running the binaries of eecd13c in a scratch HOME. It needs GNU find and sed.
#
#     sh record-v2-whole.sh FOLDER-OF-THE-BINARIES NEW-FOLDER
set -eu

# shellcheck source=testdata/formats/recording.sh
. "$(dirname "$0")/recording.sh"

# interrupt starts run_loop, and sends it a signal once a worker has reached hold.sh.
interrupt() {
	signal=$1
	shift
	touch ~/hold
	run_loop "$@" &
	until [ -e ~/held ]; do sleep 0.1; done
	kill "-$signal" $!
	wait $! || true
	sleep 2 # After SIGKILL, the keeper ends the step.
	rm ~/hold ~/held
}

write_workers() {
	mkdir ~/workers
	cat >~/workers/hold.sh <<-'END'
		if [ -e ~/hold ]; then touch ~/held; sleep 600; fi
	END
	cat >~/workers/shop.sh <<-'END'
		case $LOOPGUARD_ROUND in
		1) echo one >added.txt; echo round1 >>README.md; rm removed.txt; chmod 755 build.sh; rmdir was-empty ;;
		2) echo two >second.txt; echo round2 >>README.md; mkdir made-empty; mv token.secret token.txt ;;
		*) echo three >third.txt ;;
		esac
	END
	cat >~/workers/till.sh <<-'END'
		case $LOOPGUARD_ROUND in
		1) echo round1 >>README.md ;;
		*) echo begun >>half.txt; . ~/workers/hold.sh; echo ended >ended.txt ;;
		esac
	END
	cat >~/workers/depot.sh <<-'END'
		case $LOOPGUARD_ITEM in
		1) echo one >one.txt ;;
		2) echo begun >>two.txt; [ -e ~/answered ] || echo 'BLOCKED: which two?' ;;
		3) echo begun >>three.txt; . ~/workers/hold.sh; echo ended >>three.txt ;;
		4) cat two.txt >four.txt ;;
		esac
	END
}

record_saves() {
	enter shop
	printf '.env\n*.secret\n' >.gitignore
	echo 'echo built' >build.sh
	echo 'soon removed' >removed.txt
	mkdir assets
	head -c 9437184 /dev/zero >assets/large.bin
	echo committed >assets/small.txt
	commit start

	echo KEY=first >.env
	chmod 600 .env
	guarded 'echo KEY=second >.env'
	loopguard restore

	mkdir -p tools/empty
	echo 'echo deployed' >tools/deploy.sh
	chmod 755 tools/deploy.sh
	chmod 750 tools/empty
	ln -s deploy.sh tools/latest
	guarded 'rm -r tools'

	echo untracked >assets/draft.txt
	guarded 'rm -r assets'

	echo stashed >>README.md
	git stash -q -- README.md
	guarded 'git stash drop'

	git branch idea "$(git commit-tree -p HEAD -m 'An idea' 'HEAD^{tree}')"
	guarded 'git branch -D idea'
}

record_finished_run() {
	mkdir was-empty
	echo hunter2 >token.secret
	run_loop --task 'Rearrange the shop' --worker 'sh ~/workers/shop.sh' --verify 'test -e second.txt'
}

record_killed_run() {
	enter till
	commit start
	interrupt KILL --task 'Count the till' --worker 'sh ~/workers/till.sh' --verify 'test -e ended.txt'
}

record_backlog() {
	enter depot
	commit start
	printf -- '- [ ] %s\n' Landed Parked Running 'Waiting (after 2)' >~/todo.md
	interrupt TERM --tasks ~/todo.md --worker 'sh ~/workers/depot.sh' --verify 'test -s README.md'
}

write_workers
record_saves
record_finished_run
record_killed_run
record_backlog
pack
echo "The scratch HOME is $HOME."
