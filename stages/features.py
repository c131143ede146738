"""Compute each picture's features for the CNN, or an empty table if no model is named."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.io import layout, schemas
from vqarc.io.ingested import load_manifest


def main(params: Params) -> None:
    if params.features.model:
        from vqarc.captioning.image_features import write_features

        files = load_manifest(layout.IMAGES)
        write_features(layout.FEATURES, files, params.features.model, params.describe)
    else:
        schemas.write_rows(layout.FEATURES, schemas.FEATURES, [], {})


if __name__ == "__main__":
    stage.run(main)
