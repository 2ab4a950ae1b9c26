package run

func (r *Record) Unseen() []Omission { return nil }
