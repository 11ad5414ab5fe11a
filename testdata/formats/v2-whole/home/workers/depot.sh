case $LOOPGUARD_ITEM in
1) echo one >one.txt ;;
2) echo begun >>two.txt; [ -e ~/answered ] || echo 'BLOCKED: which two?' ;;
3) echo begun >>three.txt; . ~/workers/hold.sh; echo ended >>three.txt ;;
4) cat two.txt >four.txt ;;
esac
