case $LOOPGUARD_ROUND in
1) echo one >added.txt; echo round1 >>README.md; rm removed.txt; chmod 755 build.sh; rmdir was-empty ;;
2) echo two >second.txt; echo round2 >>README.md; mkdir made-empty; mv token.secret token.txt ;;
*) echo three >third.txt ;;
esac
