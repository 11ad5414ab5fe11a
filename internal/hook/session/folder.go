package session

// Folder is where a session's shell has gone.
type Folder struct {
	Session string `json:"session"` // the agents of a run share one record
	Path    string `json:"path"`
	Before  string `json:"before"`
}

// FolderOf is empty if the shell has not moved.
func FolderOf(conversation, session string) Folder {
	if !records.Mentions(conversation, `"folder"`) {
		return Folder{}
	}
	if folder := Load(conversation).Folder; folder.Session == session {
		return folder
	}
	return Folder{}
}
