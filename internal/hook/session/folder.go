package session

// Folder is where a cd has taken a session's shell, on a host whose payloads do not say.
type Folder struct {
	Session string `json:"session"` // the agents of a run share one record
	Path    string `json:"path"`
	Before  string `json:"before"` // where the shell still is if the cd failed
}

// FolderOf returns the folder of a session's shell. It is the zero Folder if the shell has not moved.
func FolderOf(conversation, session string) Folder {
	if !records.Mentions(conversation, `"folder"`) {
		return Folder{}
	}
	if folder := Load(conversation).Folder; folder.Session == session {
		return folder
	}
	return Folder{}
}
