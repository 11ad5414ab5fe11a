case $LOOPGUARD_ROUND in
1) echo round1 >>README.md ;;
*) echo begun >>half.txt; . ~/workers/hold.sh; echo ended >ended.txt ;;
esac
