"""Fetches all-MiniLM-L6-v2 from Hugging Face, and exports it to the current folder.

It writes export.mlir with the weights inside, vocabulary.txt, and in expected.txt what PyTorch makes of some sentences.
"""
import torch
from torch_mlir import fx
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 128
SENTENCES = [
    "A cat sits on the mat.",
    "The kitten's resting on a rug!",
    "Interest rates rose by 0.25% in Zürich and 東京, unsurprisingly.",
]


class Embed(torch.nn.Module):
    """The encoder, the mean over the tokens that are no padding, and scaling to length 1."""

    def __init__(self):
        super().__init__()
        self.encoder = AutoModel.from_pretrained(NAME, attn_implementation="eager", add_pooling_layer=False)

    def forward(self, ids, mask):
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        total = (states * mask.unsqueeze(-1)).sum(dim=1)
        return total / (total * total).sum(dim=1, keepdim=True).sqrt()


tokenizer = AutoTokenizer.from_pretrained(NAME)
batch = tokenizer(SENTENCES, padding="max_length", truncation=True, max_length=TOKENS, return_tensors="pt")
ids, mask = batch["input_ids"], batch["attention_mask"]
model = Embed().eval()
# torch-mlir finds only the buffers that are part of a model's saved state.
for part in model.modules():
    for name, buffer in list(part.named_buffers(recurse=False)):
        part.register_buffer(name, buffer.contiguous(), persistent=True)

with torch.no_grad():
    module = fx.export_and_import(model, ids[:1], mask[:1], output_type="linalg-on-tensors", func_name="embed")
    embeddings = model(ids, mask)

with open("export.mlir", "w") as file:
    file.write(str(module))
with open("vocabulary.txt", "w", encoding="utf-8") as file:
    print(*tokenizer.convert_ids_to_tokens(range(len(tokenizer))), sep="\n", file=file)
with open("expected.txt", "w", encoding="utf-8") as file:
    for sentence, embedding in zip(SENTENCES, embeddings.tolist()):
        print(sentence, *embedding, sep="\t", file=file)
