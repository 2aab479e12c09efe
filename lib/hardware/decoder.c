#include "hardware/decoder.h"

#include "base/lazy.h"

bool open_decoder(struct decoder *decoder, struct eltool_error *error)
{
    static const char *const functions[] = {
        "ZydisDecoderInit",       "ZydisDecoderEnableMode", "ZydisDecoderDecodeInstruction",
        "ZydisDecoderDecodeFull", "ZydisMnemonicGetString", NULL};
    if (!open_lazily(ZYDIS_SONAME, functions, &decoder->zydis, error))
        return false;
    decoder->zydis.init(&decoder->state, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return true;
}
