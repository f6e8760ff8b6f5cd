from mcidash.ui import router, transcripts, transcripts_result, transcripts_roster

router.begin("Transcripts", "Turn transcripts into a table of language markers.")
corpus = transcripts.choose()
if corpus is not None:
    made = corpus.result()
    if made is None:
        transcripts_roster.prepare(corpus)
    else:
        transcripts_result.review(corpus, made)
