package inline

import "strings"

func rubyCall(name string) handler {
	switch name {
	case "File.open", "File.new", "open", "CSV.open":
		return openFile
	case "File.write", "File.binwrite", "IO.write", "IO.binwrite", "File.truncate", "FileUtils.touch":
		return onPath(Write)
	case "Dir.mkdir", "FileUtils.mkdir", "FileUtils.mkdir_p", "FileUtils.mkpath", "FileUtils.makedirs":
		return onPath(MakeDir)
	case "File.delete", "File.unlink", "Dir.rmdir", "Dir.delete", "FileUtils.rm", "FileUtils.rm_f", "FileUtils.remove", "FileUtils.rmdir":
		return onEveryPath(Remove)
	case "FileUtils.rm_r", "FileUtils.rm_rf", "FileUtils.rmtree", "FileUtils.remove_dir", "FileUtils.remove_entry":
		return onPath(RemoveTree)
	case "File.rename", "FileUtils.mv", "FileUtils.move":
		return onPair("mv")
	case "FileUtils.cp", "FileUtils.copy", "FileUtils.copy_file", "FileUtils.install":
		return onPair("cp")
	case "FileUtils.cp_r":
		return onPair("cp", "-r")
	case "File.symlink", "FileUtils.ln_s", "FileUtils.ln_sf":
		return onPair("ln", "-s")
	case "File.link", "FileUtils.ln":
		return onPair("ln")
	case "File.chmod", "FileUtils.chmod":
		return changeModeOf
	case "Dir.chdir", "FileUtils.cd":
		return changeDirFor
	case "system", "exec", "spawn", "Kernel.system", "Kernel.exec", "Process.spawn",
		"Open3.capture2", "Open3.capture2e", "Open3.capture3", "Open3.popen3":
		return runEither
	case "IO.popen":
		return func(s *scanner, a arguments) value { return runEither(s, arguments{a.at(0)}) }
	case "Process.kill":
		return killWith
	case "Process.ppid":
		return parentPID
	case "Pathname", "Pathname.new":
		return joinAsPath
	case "File.join":
		return joinPlainly
	case "File.expand_path":
		return expandPath
	case "File.dirname":
		return dirname
	case "File.basename":
		return basename
	case "Dir.pwd", "Dir.getwd":
		return workingDir
	case "Dir.home":
		return homeDir
	case "Dir.tmpdir":
		return tempDir
	case "Dir.mktmpdir":
		return withBlock(tempName)
	case "Dir.glob":
		return withBlock(glob)
	case "Dir.children", "Dir.entries":
		return listNames
	case "ENV.fetch":
		return getenv
	case "format", "sprintf":
		return printf
	case "lambda", "proc":
		return identity
	}
	return nil
}

// withBlock hands the result of h, or each item of it, to the call's block.
func withBlock(h handler) handler {
	return func(s *scanner, a arguments) value {
		result := h(s, a)
		if n := len(a); n > 0 && a[n-1].kind == functionValue {
			s.invoke(a[n-1].fn, s.spread(result))
		}
		return result
	}
}

// changeDirFor goes back after the block, if there is one.
func changeDirFor(s *scanner, a arguments) value {
	back := s.dir
	changeDir(s, a)
	if block := a.at(1); block.kind == functionValue {
		s.invoke(block.fn, nil)
		changeDir(s, arguments{textOf(back)})
	}
	return value{}
}

func expandPath(s *scanner, a arguments) value {
	name := expandUser(s, a)
	if len(a) > 1 && !strings.HasPrefix(name.text, "/") {
		return resolve(s, arguments{a[1], name})
	}
	return resolve(s, arguments{name})
}
