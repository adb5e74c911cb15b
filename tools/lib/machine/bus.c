/* Devices, and the parts of them that both boards share. */
#include "tools/lib/machine/core.h"

static const struct device *device_at(const struct machine *machine, uint64_t address)
{
    for (const struct device *device = machine->processor->devices; device->size; device++)
        if (address - device->start < device->size)
            return device;
    return NULL;
}

bool bus_load_slowly(struct machine *machine, uint64_t address, unsigned size,
                     struct capability *value)
{
    *value = integer(0);
    if (size == CAPABILITY_BYTES)
        return memory_read_capability(&machine->memory, address, value);
    if (memory_read_integer(&machine->memory, address, size, &value->address))
        return true;
    end_stretch(machine);
    const struct device *device = device_at(machine, address);
    if (device && device->read)
        value->address = device->read(machine, address - device->start) & ones(8 * size);
    return device;
}

bool bus_store_slowly(struct machine *machine, uint64_t address, unsigned size,
                      struct capability value)
{
    /* The page of the running code may get copied, and a device may set the timer or exit. */
    end_stretch(machine);
    if (size == CAPABILITY_BYTES)
        return memory_write_capability(&machine->memory, address, value);
    if (memory_write(&machine->memory, address, &value.address, size))
        return true;
    const struct device *device = device_at(machine, address);
    if (device && device->write)
        device->write(machine, address - device->start, size, value.address & ones(8 * size));
    return device;
}

void uart_write(struct machine *machine, uint64_t offset, unsigned size, uint64_t value)
{
    (void)size;
    if (offset == 0 && machine->console)
        fputc((uint8_t)value, machine->console);
}

void timer_set(struct machine *machine, uint64_t deadline)
{
    machine->deadline = deadline;
    machine->is_timer_forced = false;
}

void timer_await(struct machine *machine, bool can_wake)
{
    if (can_wake && timer_has_expired(machine))
        return;
    if (can_wake && machine->deadline <= INT64_MAX) {
        machine->time_asleep = machine->deadline - machine->instructions;
        return;
    }
    machine->fault = (struct machine_fault){"wait that nothing can end", machine_pc(machine), 0, 0};
    machine->has_stopped = true;
    machine->stop = MACHINE_HALTED;
}

void machine_exit(struct machine *machine, int status)
{
    machine->exit_status = status & 0xff;
    machine->has_stopped = true;
    machine->stop = MACHINE_EXITED;
}
