package inline

import "strings"

var rubyLibrary = library{
	{"File.open File.new open CSV.open", openFile},
	{"File.write File.binwrite IO.write IO.binwrite File.truncate", replaces},
	{"FileUtils.touch", appends},
	{"Dir.mkdir FileUtils.mkdir FileUtils.mkdir_p FileUtils.mkpath FileUtils.makedirs", makesDir},
	{"File.delete File.unlink Dir.rmdir Dir.delete FileUtils.rm FileUtils.rm_f FileUtils.remove " +
		"FileUtils.rmdir", removesEach},
	{"FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry", removesTree},
	{"File.rename FileUtils.mv FileUtils.move", moves},
	{"FileUtils.cp FileUtils.copy FileUtils.copy_file FileUtils.install", copies},
	{"FileUtils.cp_r", func(s *scanner, a arguments) value { return s.onPair(a, "cp", "-r") }},
	{"File.symlink FileUtils.ln_s FileUtils.ln_sf", symlinks},
	{"File.link FileUtils.ln", links},
	{"File.chmod FileUtils.chmod", changeModeOf},
	{"Dir.chdir FileUtils.cd", changeDirFor},
	{"system exec spawn Kernel.system Kernel.exec Process.spawn Open3.capture2 Open3.capture2e " +
		"Open3.capture3 Open3.popen3", runEither},
	{"IO.popen", func(s *scanner, a arguments) value { return runEither(s, arguments{a.at(0)}) }},
	{"Process.kill", killWith},
	{"SQLite3.Database.new SQLite3.Database.open", opensDatabase},
	{"PG.connect", connects},
	{"ActiveRecord.Base.connection", projectDatabase},
	{"Process.ppid", parentPID},
	{"Pathname Pathname.new", joinAsPath},
	{"File.join", joinPlainly},
	{"File.expand_path", expandPath},
	{"File.dirname", dirname},
	{"File.basename", basename},
	{"Dir.pwd Dir.getwd", workingDir},
	{"Dir.home", homeDir},
	{"Dir.tmpdir", tempDir},
	{"Dir.mktmpdir", func(s *scanner, a arguments) value { return s.withBlock(a, tempName) }},
	{"Dir.glob", func(s *scanner, a arguments) value { return s.withBlock(a, glob) }},
	{"Dir.children Dir.entries", listNames},
	{"ENV.fetch", getenv},
	{"format sprintf", printf},
	{"lambda proc", identity},
}

// withBlock hands the result of h, or each item of it, to the call's block.
func (s *scanner) withBlock(a arguments, h handler) value {
	result := h(s, a)
	if n := len(a); n > 0 && a[n-1].kind == functionValue {
		s.invoke(a[n-1].fn, s.spread(result))
	}
	return result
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
