"""The characters that end sentences, and those that are words by themselves."""

STOPS = (".", "!", "?", "。", "！", "？")

# Chinese and Japanese are written without spaces: Han characters and kana.
UNSPACED = "\u3005-\u3007\u3041-\u3096\u309d-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d"
UNSPACED += "\U00020000-\U000323af"
