package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
)

var errTooLong = errors.New("shell text is longer than 1 MiB")

func (sc *scope) parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > program.MaxText {
		return nil, errTooLong
	}
	if !sc.Spend(16 * len(text)) {
		return nil, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ToValidUTF8(text, "?")), "")
	if err != nil {
		return nil, fmt.Errorf("shell text does not parse: %w", err)
	}
	return file.Stmts, nil
}
