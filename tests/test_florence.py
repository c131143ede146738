"""Florence-2's real calling and parsing code, on a tiny model with random weights."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from helpers import PHOTOS
from vqarc.captioning.florence import Florence
from vqarc.config.params import DescribeParams
from vqarc.io.images import Picture

REGION = ["cat", "<loc_0>", "<loc_250>", "<loc_500>", "<loc_999>"]


def save_tiny_model(folder):
    import transformers as hf

    words = ["<s>", "<pad>", "</s>", "<unk>", "<image>", *REGION]
    backend = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.decoder = decoders.Fuse()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
        extra_special_tokens={"image_token": "<image>"},
    )
    pixels = hf.CLIPImageProcessor(size={"height": 64, "width": 64}, do_center_crop=False)
    pixels.image_seq_length = 5
    tasks = {"description_with_bboxes": {}}
    hf.Florence2Processor(pixels, tokenizer, post_processor_config=tasks).save_pretrained(folder)

    text = {"model_type": "bart", "vocab_size": len(words), "d_model": 16}
    for side in ("encoder", "decoder"):
        text |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 16}
    vision = {"depths": [1] * 4, "embed_dim": [8] * 4, "num_heads": [1] * 4, "num_groups": [1] * 4}
    config = hf.Florence2Config(
        text_config=text, vision_config=vision | {"projection_dim": 16}, image_token_id=4
    )
    torch.manual_seed(0)
    model = hf.Florence2ForConditionalGeneration(config)
    # Random weights say nothing, so bias generation towards one well-formed region.
    reply = [*map(words.index, REGION), 2]
    steps = [[reply[: i + 1], 100.0] for i in range(1, len(reply))]
    model.generation_config.sequence_bias = [[reply[:1], 20.0], *steps]
    model.generation_config.decoder_start_token_id = model.generation_config.eos_token_id = 2
    model.generation_config.update(num_beams=3, early_stopping=True)
    model.save_pretrained(folder)


def test_regions_come_back_in_the_pictures_pixels(tmp_path):
    save_tiny_model(tmp_path)
    source = Florence(DescribeParams(captioner=str(tmp_path), precision="float32"))
    first = source.describe(Picture(PHOTOS / "astronaut.jpg"))[0]
    assert (first.text, first.box) == ("cat", (0, 128, 256, 511))
