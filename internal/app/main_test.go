package app

import "testing"

func TestMain(m *testing.M) {
	ServeHelpers()
	m.Run()
}
