/* The fat binaries of a file, and the paths through its code. */
#include "file/file.h"
#include "fuzz.h"
#include "hardware/fatbin.h"
#include "hardware/processor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct eltool_error error;
    struct arena arena = {0};
    struct cuda_needs cuda;
    struct processor_needs processor;
    struct eltool_file *file = eltool_file_open(NULL, as_file(data, size), &error);
    if (!file)
        return 0;
    struct nvidia_table table = read_nvidia_table(&arena);
    if (read_cuda_needs(file->object, &table, &arena, &cuda, &error))
        list_each (build, cuda.builds)
            touch(build_name(build, &arena));
    if (read_processor_needs(file->object, "init", &arena, &processor, &error) &&
        processor.on_every_path.level)
        touch(instruction_in_words(file->object, &processor.on_every_path, &arena));
    eltool_file_close(file);
    arena_release(&arena);
    return 0;
}
