package workbook

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

//go:embed engine.wasm
var engineWasm []byte

// modulePages caps the module's memory at 512 MiB, in WebAssembly pages.
const modulePages = 1 << 13

// errTrapped means that the module stopped in the middle of its work, which is nearly always for lack of memory.
var errTrapped = errors.New("the spreadsheet engine stopped")

// A refusal is the module's own account of why it could not do something.
type refusal string

func (r refusal) Error() string { return string(r) }

// A module is a running copy of engine.wasm. It sees no files, no clock and no network.
type module struct {
	runtime  wazero.Runtime
	cache    wazero.CompilationCache
	instance api.Module
}

// startModule takes seconds, unless cacheDir has kept the compiled code from an earlier start.
func startModule(cacheDir string) (*module, error) {
	m := &module{}
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(modulePages)
	if cacheDir != "" {
		// A folder that cannot be written only makes starting slower.
		m.cache, _ = wazero.NewCompilationCacheWithDir(cacheDir)
	}
	if m.cache != nil {
		config = config.WithCompilationCache(m.cache)
		// Helpers that start together wait for one compilation.
		lock := flock.New(filepath.Join(cacheDir, "workbook.lock"))
		if lock.Lock() == nil {
			defer lock.Close()
		}
	}
	const workers = 2 // each takes its own hundreds of MiB
	ctx := experimental.WithCompilationWorkers(context.Background(), workers)
	m.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	compiled, err := m.runtime.CompileModule(ctx, engineWasm)
	if err == nil {
		err = m.provideImports(ctx, compiled)
	}
	if err == nil {
		m.instance, err = m.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
	}
	if err != nil {
		m.close()
		return nil, fmt.Errorf("start the spreadsheet engine: %w", err)
	}
	return m, nil
}

// provideImports stands in for the browser that IronCalc expects. Only the check of a time zone's name and the
// clock are ever called, when a workbook is opened: formulas that need the time or chance do not reach IronCalc.
func (m *module) provideImports(ctx context.Context, compiled wazero.CompiledModule) error {
	hosts := map[string]wazero.HostModuleBuilder{}
	for _, imported := range compiled.ImportedFunctions() {
		host, name, _ := imported.Import()
		if hosts[host] == nil {
			hosts[host] = m.runtime.NewHostModuleBuilder(host)
		}
		standIn := api.GoFunc(func(_ context.Context, stack []uint64) {
			switch {
			case strings.Contains(name, "ic_tz_validate"):
				stack[0] = 1
			case strings.Contains(name, "_now_"):
				stack[0] = api.EncodeF64(0)
			default:
				panic("the engine called " + name) // wazero makes this the call's error
			}
		})
		hosts[host].NewFunctionBuilder().
			WithGoFunction(standIn, imported.ParamTypes(), imported.ResultTypes()).
			Export(name)
	}
	for _, host := range hosts {
		if _, err := host.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

// call returns a view of the module's memory, which holds until the next call.
func (m *module) call(function string, r request) (reply, error) {
	ctx := context.Background()
	room, err := m.instance.ExportedFunction("reserve").Call(ctx, uint64(len(r)))
	if err != nil || !m.instance.Memory().Write(uint32(room[0]), r) {
		return nil, errors.Join(errTrapped, err)
	}
	place, err := m.instance.ExportedFunction(function).Call(ctx)
	if err != nil {
		return nil, errors.Join(errTrapped, err)
	}
	data, inside := m.instance.Memory().Read(uint32(place[0]>>32), uint32(place[0]))
	if !inside {
		return nil, errTrapped
	}
	answer := reply(data)
	if answer.byte() != 0 {
		return nil, refusal(answer.text())
	}
	return answer, nil
}

func (m *module) close() {
	_ = m.runtime.Close(context.Background())
	if m.cache != nil {
		_ = m.cache.Close(context.Background())
	}
}
