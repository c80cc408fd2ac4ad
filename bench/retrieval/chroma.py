"""Score ChromaDB, with its default embedder, as bench/retrieval scores Cabinet.

    pip install chromadb
    python bench/retrieval/chroma.py DATA_FOLDER [tatqa] [financebench] [locomo]

Texts are cut as Open Executive cuts them: 512 words with 50 of overlap. Each
begins with its title, where the data gives one.
"""

import gzip
import json
import math
import sys
import uuid
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import chromadb


def lines(path: Path) -> list[dict]:
    data = path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())
    return [json.loads(line) for line in data.splitlines()]


def scores(folder: Path) -> Iterator[tuple[float, float]]:
    """Yield the nDCG@10 and recall@10 of each question."""
    client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
    collection = client.create_collection(uuid.uuid4().hex, metadata={"hnsw:space": "cosine"})
    chunks = {}
    for line in lines(folder / "corpus.jsonl"):
        words = line["text"].split()
        for start in range(0, max(len(words) - 50, 1), 462):
            chunks[f"{start} {line['_id']}"] = " ".join([line["title"], *words[start : start + 512]])
    ids = list(chunks)
    for start in range(0, len(ids), 256):
        batch = ids[start : start + 256]
        collection.add(ids=batch, documents=[chunks[i] for i in batch])
    relevant = defaultdict(set)
    for row in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, answer, _ = row.split("\t")
        relevant[query].add(answer)
    queries = lines(folder / "queries.jsonl")
    results = collection.query(query_texts=[q["text"] for q in queries], n_results=10)["ids"]
    for query, result in zip(queries, results):
        wanted, found = relevant[query["_id"]], [i.split(" ", 1)[1] for i in result]
        ranks = [found.index(i) for i in wanted if i in found]
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(10, len(wanted))))
        yield sum(1 / math.log2(rank + 2) for rank in ranks) / ideal, len(ranks) / len(wanted)


def main() -> None:
    for name in sys.argv[2:] or ["tatqa", "financebench", "locomo"]:
        root = Path(sys.argv[1], name)
        each = [score for folder in sorted(root.glob("conv-*")) or [root] for score in scores(folder)]
        ndcg, recall = (sum(column) / len(each) for column in zip(*each))
        print(f"{name:13} chroma  nDCG@10 {ndcg:.3f}  recall@10 {recall:.3f}  ({len(each)} questions)", flush=True)


if __name__ == "__main__":
    main()
