CHECK = sh check.sh

test:
	$(CHECK)
