package broker

import (
	"crypto/sha256"
	"hash"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/highwayhash"
	"github.com/nats-io/nats-server/v2/server"
)

// The server's files, as its filestore.go lays them out. Only the server that is built in ever
// writes them, and the tests of repair and compaction run against that server.
const (
	consumersFolder = "obs"
	consumerState   = "o.dat"
	blocksFolder    = "msgs"
	blockSuffix     = ".blk"
	temporarySuffix = ".tmp"
	// indexName is a summary of the blocks. Without it the server reads them all.
	indexName = "index.db"
)

func streamsFolder(store string) string {
	return filepath.Join(store, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams")
}

// subfolders names the streams or consumers in a folder. The server reports a folder that it cannot use.
func subfolders(folder string) []string {
	entries, _ := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		// A dot marks one that is half deleted.
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// newChecksum gives the server's checksum for the stream, consumer or block of a name.
func newChecksum(name string) hash.Hash {
	key := sha256.Sum256([]byte(name))
	checksum, _ := highwayhash.New64(key[:]) // It fails only for a key of another size.
	return checksum
}

// replaceFile leaves the old content or the new, whenever the process is killed.
func replaceFile(path string, content []byte) error {
	temporary := path + temporarySuffix
	err := writeSynced(temporary, content)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	syncFolder(filepath.Dir(path))
	return nil
}

func writeSynced(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// syncFolder does what it can: Windows syncs no folders.
func syncFolder(folder string) {
	if file, err := os.Open(folder); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
