package rules

import "path"

// Exposure says how near to outsiders code stands, from 0 to MaxExposure.
const (
	MaxExposure   = 3
	usualExposure = 2
)

// Exposure is what the profile gives the nearest folder around a path, or else a
// middle value. It orders work, and never leaves any out.
func (s *Scan) Exposure(file string) int {
	for at := file; len(s.exposure) > 0; at = path.Dir(at) {
		if level, ok := s.exposure[at]; ok {
			return level
		}
		if at == path.Dir(at) {
			break
		}
	}
	return usualExposure
}
