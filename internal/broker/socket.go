package broker

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	socketFolder = "run"
	socketName   = "nats.sock"
	// recordName is the file in the store that names the socket's folder when that lies elsewhere.
	recordName = "socket-folder"
	tempPrefix = "gradestream-"
	// maxSocketPath is macOS's limit, the smallest of the supported systems'.
	maxSocketPath = 103
)

// socket is where a store's owner listens. Its folder's permissions are the only access control.
type socket struct {
	net.Listener

	store string
}

// listenSocket listens inside the store or, where that path is too long or the file system has no
// sockets, in a temporary folder. The caller holds the store's lock.
func listenSocket(store string) (*socket, error) {
	removeSocket(store)
	folder := filepath.Join(store, socketFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("the folder is not writable: %w", err)
	}
	listener, err := listenIn(folder)
	if err == nil {
		return &socket{listener, store}, nil
	}
	parents := []string{os.TempDir()}
	if runtime.GOOS != "windows" {
		parents = append(parents, "/tmp") // TMPDIR can be too long as well
	}
	for _, parent := range parents {
		listener, tempErr := listenElsewhere(store, parent)
		if tempErr == nil {
			return &socket{listener, store}, nil
		}
		err = fmt.Errorf("%w; %w", err, tempErr)
	}
	return nil, fmt.Errorf("cannot open a socket for other processes: %w", err)
}

func listenElsewhere(store, parent string) (net.Listener, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, tempPrefix)
	if err != nil {
		return nil, err
	}
	listener, err := listenIn(folder)
	if err != nil {
		return nil, errors.Join(err, os.Remove(folder))
	}
	if err := os.WriteFile(filepath.Join(store, recordName), []byte(folder), 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("the folder is not writable: %w", err), listener.Close(), os.Remove(folder))
	}
	return listener, nil
}

func listenIn(folder string) (net.Listener, error) {
	path := filepath.Join(folder, socketName)
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("%q is too long for a socket", path)
	}
	if err := os.Chmod(folder, 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(folder); err != nil {
		return nil, err
	}
	return net.Listen("unix", path)
}

func (s *socket) close() {
	_ = s.Close()
	removeSocket(s.store)
}

// removeSocket clears away what this owner or a killed one made. Most of it is usually absent.
func removeSocket(store string) {
	if folder, ok := recordedFolder(store); ok {
		_ = os.Remove(filepath.Join(folder, socketName))
		_ = os.Remove(folder)
	}
	_ = os.Remove(filepath.Join(store, recordName))
	_ = os.Remove(filepath.Join(store, socketFolder, socketName))
}

// recordedFolder ignores a record that is half written or names anything but a folder of ours.
func recordedFolder(store string) (string, bool) {
	record, err := os.ReadFile(filepath.Join(store, recordName))
	folder := string(record)
	return folder, err == nil && strings.HasPrefix(filepath.Base(folder), tempPrefix) && checkPrivate(folder) == nil
}

func checkPrivate(folder string) error {
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	// Windows has no mode bits: a folder there inherits the access list of the user's profile.
	if !info.IsDir() || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%q is not a private folder", folder)
	}
	return nil
}

// dialSocket reaches the store's owner.
func dialSocket(store string) (net.Conn, error) {
	folder, ok := recordedFolder(store)
	if !ok {
		folder = filepath.Join(store, socketFolder)
	}
	return net.DialTimeout("unix", filepath.Join(folder, socketName), greetingTimeout)
}
