package broker

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// The server passes over a stream or consumer whose files are incomplete, with only a line in its
// log, and creating it again does not mend them. So they are mended before it starts.

// repair mends the given streams and their consumers. It touches no message.
func (d *storeDialer) repair() error {
	for _, config := range d.streams {
		folder := filepath.Join(streamsFolder(d.dir), config.Name)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		if !hasSoundMeta(folder, config.Name) {
			if err := writeMeta(folder, config); err != nil {
				return fmt.Errorf("repair stream %s: %w", config.Name, err)
			}
			d.log.log.Warn().Str("stream", config.Name).Msg("repaired the description of a stream; its messages are kept")
		}
		for _, name := range subfolders(filepath.Join(folder, consumersFolder)) {
			consumer := filepath.Join(folder, consumersFolder, name)
			if hasSoundMeta(consumer, config.Name+"/"+name) && hasSoundState(consumer) {
				continue
			}
			if err := d.dropConsumer(config.Name, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropConsumer loses no task: a work queue keeps each until it is acknowledged, and the next command makes its lanes again.
func (d *storeDialer) dropConsumer(stream, name string) error {
	if err := os.RemoveAll(filepath.Join(streamsFolder(d.dir), stream, consumersFolder, name)); err != nil {
		return fmt.Errorf("repair lane %s of %s: %w", name, stream, err)
	}
	d.log.log.Warn().Str("stream", stream).Str("lane", name).Msg("reset a damaged lane; its tasks are kept")
	return nil
}

func metaSum(name string, meta []byte) []byte {
	checksum := newChecksum(name)
	checksum.Write(meta)
	return hex.AppendEncode(nil, checksum.Sum(nil))
}

func hasSoundMeta(folder, name string) bool {
	meta, metaErr := os.ReadFile(filepath.Join(folder, server.JetStreamMetaFile))
	sum, sumErr := os.ReadFile(filepath.Join(folder, server.JetStreamMetaFileSum))
	return metaErr == nil && sumErr == nil && bytes.Equal(sum, metaSum(name, meta))
}

// writeMeta trusts nothing of the old description: one wrong digit in a limit would discard messages.
func writeMeta(folder string, config jetstream.StreamConfig) error {
	request, err := json.Marshal(config)
	if err != nil {
		return err
	}
	info := server.FileStreamInfo{Created: time.Now().UTC()}
	if err := json.Unmarshal(request, &info.StreamConfig); err != nil {
		return err
	}
	meta, err := json.Marshal(info)
	if err != nil {
		return err
	}
	if err := replaceFile(filepath.Join(folder, server.JetStreamMetaFile), meta); err != nil {
		return err
	}
	return replaceFile(filepath.Join(folder, server.JetStreamMetaFileSum), metaSum(config.Name, meta))
}

// hasSoundState is stricter than the server, which takes some cut files for whole ones and then
// never delivers the tasks that were running.
func hasSoundState(consumer string) bool {
	state, err := os.ReadFile(filepath.Join(consumer, consumerState))
	if err != nil || len(state) == 0 {
		return err == nil || errors.Is(err, fs.ErrNotExist)
	}
	const magic, version = 22, 2
	rest, found := bytes.CutPrefix(state, []byte{magic, version})
	var numbers []uint64
	for found && len(rest) > 0 {
		number, size := binary.Uvarint(rest)
		if size <= 0 {
			return false
		}
		numbers, rest = append(numbers, number), rest[size:]
	}
	// Four sequences; a count of pending tasks, then a time and three numbers for each; a count of redelivered ones, and two for each.
	const pendingAt = 4
	total := uint64(len(numbers))
	if total <= pendingAt || numbers[pendingAt] > total {
		return false
	}
	pending := numbers[pendingAt]
	redeliveredAt := pendingAt + 1 + min(pending, 1) + 3*pending
	return redeliveredAt < total && numbers[redeliveredAt] < total && total == redeliveredAt+1+2*numbers[redeliveredAt]
}

// errLanesReset asks for another start.
var errLanesReset = errors.New("its lanes are damaged")

// loadedStreams describes the streams that a server has, by name.
func loadedStreams(srv *server.Server) (map[string]server.StreamDetail, error) {
	report, err := srv.Jsz(&server.JSzOptions{Accounts: true, Streams: true, Consumer: true})
	if err != nil {
		return nil, err
	}
	streams := map[string]server.StreamDetail{}
	for _, account := range report.AccountDetails {
		for _, stream := range account.Streams {
			streams[stream.Name] = stream
		}
	}
	return streams, nil
}

// checkLoaded catches what repair did not foresee. It shuts the server down unless all is well.
func (d *storeDialer) checkLoaded(srv *server.Server) error {
	loaded, err := loadedStreams(srv)
	type lane struct{ stream, name string }
	var damaged []lane
	for _, config := range d.streams {
		folder := filepath.Join(streamsFolder(d.dir), config.Name)
		stream, isLoaded := loaded[config.Name]
		if _, statErr := os.Lstat(folder); statErr == nil && !isLoaded && err == nil {
			err = fmt.Errorf("the stream in %s cannot be loaded (%s); restore that folder from a backup, "+
				"or set GRADESTREAM_STORE to a new store", folder, d.log.problemWith(config.Name))
		}
		for _, name := range subfolders(filepath.Join(folder, consumersFolder)) {
			// A lane that is ahead of its stream would pass over new tasks.
			if !slices.ContainsFunc(stream.Consumer, func(c *server.ConsumerInfo) bool {
				return c.Name == name && c.Delivered.Stream <= stream.State.LastSeq
			}) {
				damaged = append(damaged, lane{config.Name, name})
			}
		}
	}
	if err == nil && len(damaged) == 0 {
		return nil
	}
	stopServer(srv)
	if err != nil {
		return err
	}
	for _, lane := range damaged {
		if err := d.dropConsumer(lane.stream, lane.name); err != nil {
			return err
		}
	}
	return errLanesReset
}
