async def test_the_app_opens_on_a_tree_and_parses_what_is_typed(open_app):
    async with open_app("parser") as user:
        assert "telescope" in user.pane.tree_picture.text
        await user.press("enter")
        await user.type("[CLS] dogs bark [/x]")
        assert "[CLS] dogs bark [/x]" in user.screen
        assert "bark" in user.pane.tree_picture.text
