package session

import (
	"errors"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// Format version 1 kept a conversation in three folders. They are read until its record is first written.

type denialsVersion1 struct {
	Conversation string `json:"conversation"`
	Denials
}

var (
	oldMessages = store.Records[Prompt]{Folder: "messages"}
	oldDenials  = store.Records[denialsVersion1]{Folder: "denials"}
)

func loadVersion1(conversation string) Record {
	message, _ := oldMessages.Get(conversation)
	seen, _ := marker.Sightings.Get("message " + conversation)
	t, _ := oldDenials.Get(conversation)
	return Record{Conversation: conversation, Message: message, Seen: seen, Denials: t.Denials}
}

func deleteVersion1(conversation string) error {
	seen := "message " + conversation
	return errors.Join(oldMessages.Delete(conversation), oldDenials.Delete(conversation), marker.Sightings.Delete(seen))
}

func allVersion1() (all []Record) {
	for _, message := range oldMessages.All() {
		all = append(all, Record{Message: message})
	}
	for _, t := range oldDenials.All() {
		all = append(all, Record{Conversation: t.Conversation, Denials: t.Denials})
	}
	return all
}
