sh add.sh 2 3 | grep -qxf testdata/sum
