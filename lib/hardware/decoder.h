/* Zydis, which decodes x86-64, and is opened when a question first needs it. */
#ifndef HARDWARE_DECODER_H
#define HARDWARE_DECODER_H

#include <Zydis/Decoder.h>
#include <Zydis/Zydis.h>

#include "base/error.h"

struct decoder {
    struct {
        __typeof__(ZydisDecoderInit) *init;
        __typeof__(ZydisDecoderEnableMode) *enable_mode;
        __typeof__(ZydisDecoderDecodeInstruction) *decode;
        __typeof__(ZydisDecoderDecodeFull) *decode_with_operands;
        __typeof__(ZydisMnemonicGetString) *mnemonic_name;
    } zydis;
    ZydisDecoder state;
};

bool open_decoder(struct decoder *decoder, struct eltool_error *error);

#endif
