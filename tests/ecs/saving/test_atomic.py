from ecs.saving.atomic import write_whole


def test_a_file_is_replaced_unless_told_otherwise_and_no_draft_is_left(tmp_path):
    path = tmp_path / "kept"
    write_whole(path, b"fir", b"st", replace=False)
    write_whole(path, b"second", replace=False)
    assert path.read_bytes() == b"first"
    write_whole(path, b"third")
    assert path.read_bytes() == b"third"
    assert list(tmp_path.iterdir()) == [path]
