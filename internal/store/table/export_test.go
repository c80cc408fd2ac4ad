package table

// UseHelper has queries run in a program that calls RunHelper.
func (s *Store) UseHelper(program string) { s.helper = program }
