package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// StoreDir returns the embedded server's folder. It fails when none is set and the user has no
// state folder.
func (s *Settings) StoreDir() (string, error) {
	if s.Store != "" {
		return s.Store, nil
	}
	dir, err := defaultStore()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the store (%w): set %s", err, label("STORE"))
	}
	return dir, nil
}

func defaultStore() (string, error) {
	state, err := userStateDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(state, "gradestream"), nil
}

// defaultCache is empty for a user without a cache folder.
func defaultCache() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "gradestream")
}

func userStateDir() (string, error) {
	// The XDG specification says to ignore a relative path.
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
