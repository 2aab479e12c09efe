#include "hardware/decoder.h"

#include <stdio.h>

#include "base/lazy.h"

bool open_decoder(struct decoder *decoder, struct eltool_error *error)
{
    static const char *const functions[] = {
        "ZydisDecoderInit",       "ZydisDecoderEnableMode", "ZydisDecoderDecodeInstruction",
        "ZydisDecoderDecodeFull", "ZydisMnemonicGetString", NULL};
    char soname[32];
    snprintf(soname, sizeof soname, "libZydis.so.%u.%u", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
             ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    if (!open_lazily(soname, functions, &decoder->zydis, error))
        return false;
    decoder->zydis.init(&decoder->state, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return true;
}
