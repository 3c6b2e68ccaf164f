package pdf

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/klippa-app/go-pdfium"
)

// caller calls PDFium's C functions directly. Each call into a module that can be interrupted starts a goroutine,
// and go-pdfium's typed methods make up to nine calls for one answer, which made reading four times slower.
//
// The first failure sticks in err, and every later call gives zero.
type caller struct {
	ctx       context.Context //nolint:containedctx // it lives for one reading, and spares every call an argument
	module    reflect.Value
	memory    guestMemory
	functions map[string]guestFunction
	stack     [8]uint64
	// scratch is where functions write their answers.
	scratch uint64
	err     error
}

const scratchSize = 256

type guestFunction interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

type guestMemory interface {
	Read(offset, size uint32) ([]byte, bool)
}

func newCaller(ctx context.Context, instance pdfium.Pdfium) *caller {
	// The module is an exported field of a type that go-pdfium keeps internal.
	module := reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Module")
	c := &caller{ctx: ctx, module: module, functions: map[string]guestFunction{}}
	c.memory, _ = reflect.TypeAssert[guestMemory](module.MethodByName("Memory").Call(nil)[0])
	c.scratch = c.allocate(scratchSize)
	return c
}

func (c *caller) call(name string, args ...uint64) uint64 {
	if c.err != nil {
		return 0
	}
	function, known := c.functions[name]
	if !known {
		found := c.module.MethodByName("ExportedFunction").Call([]reflect.Value{reflect.ValueOf(name)})[0]
		if function, known = reflect.TypeAssert[guestFunction](found); !known {
			c.err = fmt.Errorf("PDFium lacks %s", name)
			return 0
		}
		c.functions[name] = function
	}
	copy(c.stack[:], args)
	if c.err = function.CallWithStack(c.ctx, c.stack[:]); c.err != nil {
		return 0
	}
	return c.stack[0]
}

// int calls a function that returns an int.
func (c *caller) int(name string, args ...uint64) int { return int(int32(c.call(name, args...))) }

// handle calls a function that returns a pointer.
func (c *caller) handle(name string, args ...uint64) uint64 {
	return uint64(uint32(c.call(name, args...)))
}

// count calls a function that returns a count, or a negative number for none.
func (c *caller) count(name string, args ...uint64) uint64 {
	return uint64(max(c.int(name, args...), 0))
}

var errOutOfMemory = errors.New("it needs over 1 GiB of memory")

func (c *caller) allocate(size int) uint64 {
	address := c.handle("malloc", uint64(size))
	if address == 0 && c.err == nil {
		c.err = errOutOfMemory
	}
	return address
}

// bytes returns a view of the module's memory, which is valid until the next call.
func (c *caller) bytes(address uint64, size int) []byte {
	view, ok := c.memory.Read(uint32(address), uint32(size))
	if !ok || c.err != nil {
		c.err = cmp.Or(c.err, errOutOfMemory)
		return make([]byte, size)
	}
	return view
}

// slot returns the address of one of the scratch space's four-byte slots.
func (c *caller) slot(i uint64) uint64 { return c.scratch + 4*i }

func (c *caller) word(slot uint64) uint32 {
	return binary.LittleEndian.Uint32(c.bytes(c.slot(slot), 4))
}

func (c *caller) float(slot uint64) float64 {
	return finite(float64(math.Float32frombits(c.word(slot))))
}

func (c *caller) double(slot uint64) float64 {
	return finite(math.Float64frombits(binary.LittleEndian.Uint64(c.bytes(c.slot(slot), 8))))
}

func finite(value float64) float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return value
}

// rectangle reads the scratch space as an FS_RECTF.
func (c *caller) rectangle() rectangle {
	return rectangle{c.float(0), c.float(1), c.float(2), c.float(3)}
}

// matrix reads the scratch space as an FS_MATRIX.
func (c *caller) matrix() matrix {
	return matrix{c.float(0), c.float(1), c.float(2), c.float(3), c.float(4), c.float(5)}
}
