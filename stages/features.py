"""Compute each picture's features for the CNN, or an empty table if no model is named."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_manifest
from vqarc.core.params import Params


def main(params: Params) -> None:
    if params.features.model:
        from vqarc.describe.features import write_features

        files = load_manifest(layout.IMAGES)
        write_features(layout.FEATURES, files, params.features.model, params.describe.allow_missing)
    else:
        schemas.write_rows(layout.FEATURES, schemas.FEATURES, [], {})


if __name__ == "__main__":
    stage.run(main)
