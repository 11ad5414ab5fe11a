if [ -e ~/hold ]; then touch ~/held; sleep 600; fi
